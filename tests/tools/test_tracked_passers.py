"""Rendered passers-by, as the finder and the tracker see them."""

import numpy as np

from tools.tracked_passers import tracked_passers


def test_passers_are_whole_tracks_with_unseen_joints():
    passers = tracked_passers(0, minutes=0.2, real=False)
    assert sum(np.ptp(passer["times"]) for passer in passers) >= 12
    for passer in passers:
        assert passer["joints"].shape == (len(passer["times"]), 20, 3)
        assert np.isfinite(passer["joints"]).all() and (np.diff(passer["times"]) > 0).all()
    confidence = np.concatenate([passer["confidence"] for passer in passers])
    assert 0 < np.mean(confidence == 0) < np.mean(confidence > 0.5)
