"""`python -m eed_assist`, which is also how `torchrun -m` starts training."""

from eed_assist.cli.main import run

run()
