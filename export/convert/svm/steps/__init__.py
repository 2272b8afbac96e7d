"""The scikit-learn steps around an SVM: transformers before it, and meta-estimators over it."""
