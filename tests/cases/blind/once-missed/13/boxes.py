# port of get_box() from pole.c
from bisect import bisect

one_degree = 0.0174532
six_degrees = 0.1047192
fifty_degrees = 0.87266
NBOX = 162


def get_box(x, x_dot, theta, theta_dot):
    box = bisect([-0.8, 0.8], x)
    box += 3 * bisect([-0.5, 0.5], x_dot)
    box += 9 * bisect([-six_degrees, -one_degree, 0, one_degree, six_degrees], theta)
    box += 54 * bisect([-fifty_degrees, fifty_degrees], theta_dot)
    return box
