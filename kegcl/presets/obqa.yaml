extends: csqa
dataset: obqa
sources:
  questions: data/raw/obqa
