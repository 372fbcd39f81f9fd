extends: csqa-mini
dataset: obqa
sources:
  questions: data/raw/obqa
