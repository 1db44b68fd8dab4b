import matplotlib.pyplot as plt


def plot_policy(policy):
    fig, axes = plt.subplots(1, 2, figsize=(10, 4))
    for ax, ace in zip(axes, (True, False)):
        grid = [[policy.get((total, card, ace), 1) for card in range(1, 11)] for total in range(11, 22)]
        ax.imshow(grid, origin='lower', extent=[0.5, 10.5, 10.5, 21.5])
        ax.set_title('Usable ace' if ace else 'No usable ace')
        ax.set_xlabel('Dealer showing')
    plt.show()
