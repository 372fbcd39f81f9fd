extends: csqa-large
dataset: obqa
sources:
  questions: data/raw/obqa
