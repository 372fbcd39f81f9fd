extends: csqa-cpu
dataset: obqa
sources:
  questions: data/raw/obqa
