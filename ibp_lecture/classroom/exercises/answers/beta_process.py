"""Answers to notebook 3's exercises."""

from ibp_lecture import theory
from ibp_lecture.classroom.exercises.exercise import Exercise, trial_matrices

EXERCISES = {
    "heavy atoms": Exercise(lambda: theory.expected_atoms_above(0.1, 3, 500)),
    "unseen mass": Exercise(lambda: theory.new_feature_rates(3, 51)[-1], tolerance=0.005),
    "posterior weights": Exercise(lambda Z: Z.sum(axis=0) / (len(Z) + 1), trial_matrices, 1e-6),
    "flat end": Exercise(lambda: 1 - 0.3),
}
