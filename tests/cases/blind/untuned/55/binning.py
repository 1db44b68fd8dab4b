from bisect import bisect

CUTS = [[-0.8, 0.8], [-0.5, 0.5], [-0.1, -0.02, 0, 0.02, 0.1], [-0.85, -0.2, 0.2, 0.85]]
N_CODES = 3 * 3 * 6 * 5


def encode(obs):
    code = 0
    for value, cuts in zip(obs, CUTS):
        code = code * (len(cuts) + 1) + bisect(cuts, value)
    return code
