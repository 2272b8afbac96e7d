"""The pen as a model of masks: its likelihood, its fitting and the olympiad's solution."""
