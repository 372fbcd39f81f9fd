"""Multiple-choice question answering with KE-GCL. It imports `knowledge`, `text`, `nn`, `training`.

_data        what is stored for each question
_reading     questions from files, programs and official downloads
_prepare     grounding, definitions, subgraphs and tokens
_modeling    batches, the model, and training, scoring and storing it
steps        the pipeline's stages as functions, made of the above
_answering   a trained model on new questions, and its explanations
_api         the whole job from Python, made of the steps
_reporting   HTML pages, and comparisons of runs
"""
