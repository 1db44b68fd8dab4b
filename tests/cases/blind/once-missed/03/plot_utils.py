import matplotlib.pyplot as plt


def plot_policy(policy):
    fig, axes = plt.subplots(1, 2, figsize=(12, 6))
    for ax, ace in zip(axes, (True, False)):
        Z = [[policy.get((p, d, ace), 1) for d in range(1, 11)] for p in range(21, 10, -1)]
        ax.imshow(Z, cmap='Pastel2', extent=[0.5, 10.5, 10.5, 21.5])
        ax.set_title('Usable Ace' if ace else 'No Usable Ace')
        ax.set_xlabel("Dealer's card")
    plt.show()
