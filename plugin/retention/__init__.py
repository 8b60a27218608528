"""From a method and anchors to retention times, through whichever predictor and calibrator are chosen."""
