"""Whether this process is study's own command line, and not a user's program or notebook."""

from threading import Event

IS_OWN_PROCESS = Event()
