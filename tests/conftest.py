import multiprocessing
import os

from tests.requirements import LONG


def pytest_configure():
    # Threads of NumPy and scikit-learn spin against each other when the cores are busy.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    # Tests replace functions that worker processes call, and only a fork inherits that.
    multiprocessing.set_start_method("fork", force=True)


def pytest_collection_modifyitems(config, items):
    if not LONG:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("long")])
        items[:] = [item for item in items if not item.get_closest_marker("long")]
