# Practica 2 - Aprendizaje por refuerzo
import gym
import numpy as np

entorno = gym.make("FrozenLake-v1", is_slippery=False, render_mode="ansi")
tabla_q = np.zeros((entorno.observation_space.n, entorno.action_space.n))

EPISODIOS = 4000
ALFA = 0.8
GAMMA = 0.9
epsilon = 1.0
exitos = 0


def elegir_accion(estado):
    if np.random.rand() < epsilon:
        return entorno.action_space.sample()
    fila = tabla_q[estado]
    return int(np.random.choice(np.flatnonzero(fila == fila.max())))


for episodio in range(EPISODIOS):
    estado = entorno.reset()[0]
    while True:
        accion = elegir_accion(estado)
        siguiente, recompensa, terminado, truncado, _ = entorno.step(accion)
        if terminado or truncado:
            exitos += recompensa
            break
        tabla_q[estado, accion] += ALFA * (recompensa + GAMMA * tabla_q[siguiente].max() - tabla_q[estado, accion])
        estado = siguiente
    epsilon = max(0.1, epsilon - 0.0005)

print("Exitos:", int(exitos), "de", EPISODIOS)
print(tabla_q.round(3))
np.save("tabla_q.npy", tabla_q)

estado = entorno.reset()[0]
for paso in range(12):
    estado, _, terminado, truncado, _ = entorno.step(int(tabla_q[estado].argmax()))
    print(entorno.render())
    if terminado or truncado:
        break
