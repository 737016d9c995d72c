"""The module that older pickles name."""

from ibp_lecture.inference.fitting import Forecast, IBPFit, fit_ibp

__all__ = ["Forecast", "IBPFit", "fit_ibp"]
