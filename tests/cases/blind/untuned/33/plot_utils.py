import matplotlib.pyplot as plt


def plot_policy(policy):
    fig, axes = plt.subplots(1, 2)
    for ax, ace in zip(axes, (True, False)):
        z = [[policy.get((p, d, ace), 1) for d in range(1, 11)] for p in range(21, 10, -1)]
        ax.imshow(z, extent=[0.5, 10.5, 10.5, 21.5])
        ax.set_title('Usable ace' if ace else 'No usable ace')
    plt.show()
