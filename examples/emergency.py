"""Sums up the CSV of a sweep of emergency.evt, as in docs/emergency.md."""

import sys

import pandas as pd

runs = pd.read_csv(sys.argv[1])
runs["left_percent"] = 100 * runs["outcome.left"] / (runs["outcome.left"] + runs["outcome.treated"])
runs["urgent_minutes"] = runs["wait.urgent"] / 60
columns = ["left_percent", "urgent_minutes", "utilisation", "queue_length"]
print(runs.groupby("doctors")[columns].mean().round(2))
