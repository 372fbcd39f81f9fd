extends: csqa-mini
dataset: custom
sources:
  questions: data/my-questions.csv
