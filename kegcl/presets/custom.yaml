extends: csqa
dataset: custom
sources:
  questions: data/my-questions.csv
