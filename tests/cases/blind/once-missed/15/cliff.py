"""No numpy on the lab machines so this is all stdlib + gym"""
import random
import statistics
import gym

UP, RIGHT, DOWN, LEFT = MOVES = range(4)


def favourite(options):
    return max(options, key=options.get)


def study(env, lessons=600, step=0.5, patience=0.9, whim=0.1):
    notes = {sq: dict.fromkeys(MOVES, 0.0) for sq in range(env.observation_space.n)}
    marks = []
    for lesson in range(lessons):
        sq, mark = env.reset(), 0
        for _ in range(300):
            mv = random.choice(MOVES) if random.random() < whim else favourite(notes[sq])
            to, pts, home, _ = env.step(mv)
            ahead = 0 if home else max(notes[to])
            notes[sq][mv] += step * (pts + patience * ahead - notes[sq][mv])
            sq, mark = to, mark + pts
            if home:
                break
        marks.append(mark)
        if len(marks) == 100:
            print(lesson + 1, statistics.median(marks))
            del marks[:]
    return {sq: favourite(o) for sq, o in notes.items()}


def exam(env, answers):
    sq = env.reset()
    for _ in range(20):
        env.render()
        sq, _, home, _ = env.step(answers[sq])
        if home:
            return "passed"
    return "ran out of time"


if __name__ == "__main__":
    e = gym.make("CliffWalking-v0")
    print(exam(e, study(e)))
