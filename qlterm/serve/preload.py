"""Imported by the fork server, and by nothing else."""

from qlterm.serve.visitor import warm_up

warm_up()
