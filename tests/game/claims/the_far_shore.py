"""What the last board says, against its own runs."""

from math import isclose

TEAMS = ("Q", "SARSA")
RIGHT = 2
SHUT = "wall 4,1; gamma 0.9"
PAID_ONCE = f"{SHUT}; wind right 2,1"
TRAIL = f"{PAID_ONCE}; sign down 2,7; sign down 3,7; sign left 4,7; sign left 4,6"


def most(seen, measure):
    return all(seen(measure, team) > 0.5 for team in TEAMS)


def settle_for_the_hut(board):
    """Signs change no reward, and yet they empty it."""
    unled, led = board.at(PAID_ONCE), board.at(TRAIL)
    return all(unled("hut", team) > 0.25 and led("hut", team) < 0.02 for team in TEAMS)


def four_troubles(board):
    """Each comes to light when the one before it is mended."""
    return (
        board.level.clumsy
        and most(board.start, "sweet")
        and most(board.at(SHUT), "late")
        and settle_for_the_hut(board)
        and board.at(TRAIL)("splash", "Q") > 0.15
    )


def never_expects_to_stumble(board):
    """Q's value of the bridge is that of nine sure steps to the fish, and SARSA's is far less."""
    seen = board.at(TRAIL)
    q, sarsa = (seen.q(2, 2, team)[RIGHT] for team in TEAMS)
    return seen.passes(2, 4, "Q") > 0.9 and isclose(q, 10 * 0.9**8, rel_tol=0.02) and sarsa < q / 2


def all_four_matter(board):
    """The gust by the coin, the ice, the signs and γ."""
    solved = board.solved
    signs = [piece.spot for piece in solved.answer.pieces if piece.name == "sign"]
    lesser = solved.without((2, 1)), solved.without((2, 4)), solved.without(*signs)
    return all(seen.stars < 2 for seen in (*lesser, board.at(f"{solved.answer}; gamma 0.5")))


CLAIMS = {
    "the-far-shore": {
        "two clumsy teams lie a sweet, a coin, a narrow bridge and a very comfortable hut": four_troubles,
        "make the coin pay only once": lambda board: 10 < board.solved("return", "Q") <= 11,
        "Many who find the hut never look further": settle_for_the_hut,
        "give them the patience to follow it": lambda board: (
            board.at(TRAIL).stars == 1 and board.at(f"{TRAIL}; gamma 0.5")("hut", "Q") > 0.5
        ),
        "Q takes the bridge because it never expects to stumble": never_expects_to_stumble,
        "a danger there that it does believe in": lambda board: board.at(f"{TRAIL}; ice 2,4").passes(2, 4, "Q") < 0.05,
        "The high road passes one hole too": lambda board: (
            board.solved.without((0, 4))("splash", "Q") > board.solved("splash", "Q") + 0.04
        ),
        "You never steered a single penguin": lambda board: "arrow" not in board.level.pieces,
        "You shaped the rewards, the risks, the hopes and the discount": all_four_matter,
    }
}
