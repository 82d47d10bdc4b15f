"""Record every Python job into the directory named on the command line."""

import logging
import sys
from pathlib import Path

import buoys_job
import orders_job
import payments_job
import vessels_job

if __name__ == "__main__":
    logging.getLogger().handlers = [logging.NullHandler()]
    orders_job.record_both(Path(sys.argv[1]))
    buoys_job.record(Path(sys.argv[1]))
    payments_job.record(Path(sys.argv[1]))
    vessels_job.record(Path(sys.argv[1]))
