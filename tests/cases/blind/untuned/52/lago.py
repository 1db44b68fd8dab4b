import gym
import numpy as np

entorno = gym.make("FrozenLake-v1", is_slippery=False)

n_estados = entorno.observation_space.n
n_acciones = entorno.action_space.n
tabla = np.full((n_estados, n_acciones), 0)

EPISODIOS = 5000
tasa = 0.7
descuento = 0.95
exitos = 0

for ep in range(EPISODIOS):
    epsilon = 0.05 + 0.95 * np.exp(-0.0005 * ep)
    estado, _ = entorno.reset()
    for paso in range(100):
        if np.random.rand() < epsilon:
            accion = entorno.action_space.sample()
        else:
            mejores = np.flatnonzero(tabla[estado] == tabla[estado].max())
            accion = int(np.random.choice(mejores))
        siguiente, premio, fin, cortado, _ = entorno.step(accion)
        objetivo = premio + descuento * tabla[siguiente].max()
        tabla[estado, accion] = (1 - tasa) * tabla[estado, accion] + tasa * objetivo
        estado = siguiente
        if fin or cortado:
            exitos += premio
            break
    if (ep + 1) % 500 == 0:
        print("episodio", ep + 1, "exitos", exitos)
        exitos = 0

np.savetxt("tabla_q.csv", tabla, delimiter=",")
