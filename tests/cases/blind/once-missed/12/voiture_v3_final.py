# -*- coding: utf-8 -*-
"""
TP4 - la voiture dans la vallee
binome 7
"""
import pickle
import random
import gym
import numpy

monde = gym.make("MountainCar-v0")

PAS = (0.1, 0.01)
bas = monde.observation_space.low
haut = monde.observation_space.high
taille = [int(round(float(h - b) / p)) + 1 for h, b, p in zip(haut, bas, PAS)]
qualite = numpy.zeros(taille + [3])

taux = 0.15
actualisation = 0.99
hasard = 0.5


def case(o):
    return tuple(int(round(float(x - b) / p)) for x, b, p in zip(o, bas, PAS))


def valeur(c, fini):
    return 0.0 if fini else max(qualite[c])


arrivees = 0
for partie in range(1, 5001):
    c = case(monde.reset())
    fini = False
    while not fini:
        if partie % 1000 == 0:
            monde.render()
        a = random.randrange(3) if random.random() < hasard else int(qualite[c].argmax())
        o, gain, fini, infos = monde.step(a)
        c2 = case(o)
        qualite[c][a] += taux * (gain + actualisation * valeur(c2, fini) - qualite[c][a])
        c = c2
    arrivees += o[0] >= 0.5
    hasard = max(0.01, hasard - 0.0002)
    if partie % 250 == 0:
        print("partie", partie, ":", arrivees, "arrivees sur 250")
        arrivees = 0

monde.close()
pickle.dump(qualite, open("qualite.p", "wb"))
