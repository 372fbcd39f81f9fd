extends: csqa-cpu
dataset: custom
sources:
  questions: data/my-questions.csv
