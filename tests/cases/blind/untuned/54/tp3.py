# TP 3 : apprentissage par renforcement
import gymnasium
import numpy

jeu = gymnasium.make("Taxi-v3")
nA = jeu.action_space.n
nE = jeu.observation_space.n

visites = numpy.zeros((nA, nE))
Q = numpy.zeros((nA, nE))
gamma = 0.95


def partie(eps, apprendre):
    e, _ = jeu.reset()
    gain = 0
    fini = False
    while not fini:
        a = numpy.random.randint(nA) if numpy.random.rand() < eps else int(Q[:, e].argmax())
        e2, r, arrive, tronque, _ = jeu.step(a)
        if apprendre:
            visites[a, e] += 1
            pas = visites[a, e] ** -0.6
            cible = r + (0 if arrive else gamma * Q[:, e2].max())
            Q[a, e] += pas * (cible - Q[a, e])
        gain += r
        e = e2
        fini = arrive or tronque
    return gain


with open("resultats.txt", "w") as sortie:
    for n in range(1, 2501):
        partie(0.1, True)
        if n % 250 == 0:
            moyenne = numpy.mean([partie(0, False) for _ in range(20)])
            print(n, moyenne)
            print(n, moyenne, file=sortie)
