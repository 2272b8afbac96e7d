"""Make a fork wait for whatever another thread is loading.

A child that is forked in the middle of an import, or of a session's start, inherits a lock that no
thread will ever release. So all that loads on first use does so while it holds `no_fork`.
"""

import os
from threading import RLock

no_fork = RLock()

if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(
        before=no_fork.acquire, after_in_parent=no_fork.release, after_in_child=no_fork.release
    )
