"""Best-effort detectors of details. They give slots their kinds; the guarantee is wording.py."""
