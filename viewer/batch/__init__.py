"""One piece of work done on many models, on every core or on a cluster."""

from viewer.batch.jobs import Job, find_jobs
from viewer.batch.names import output_names
from viewer.batch.runner import Outcome, run

__all__ = ["Job", "Outcome", "find_jobs", "output_names", "run"]
