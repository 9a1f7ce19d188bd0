"""The daemon's Prometheus metrics. No label ever holds anything from a mail."""

from prometheus_client import Counter, Gauge, Histogram

MAILS = Counter("danraku_mails", "Mails received, by what became of them.", ["entrance", "outcome"])
ACCEPT_SECONDS = Histogram("danraku_accept_seconds", "From the end of a mail to the reply.", ["entrance"])
CONNECTIONS = Gauge("danraku_connections", "Open client connections.")
UNEDITED = Counter("danraku_unedited", "Mails that went on without their id, annotations or rewritten body.")
NEXT_HOP_FAILURES = Counter("danraku_next_hop_failures", "Failed connections to the next hop.")
SPOOL_BYTES = Gauge("danraku_spool_bytes", "Mail that is on disk and not yet in the database.")
BACKLOG = Gauge("danraku_backlog_messages", "Stored messages that wait for analysis.")
DONE = Counter("danraku_done", "Messages that a job has dealt with.", ["job"])
SET_ASIDE = Gauge("danraku_set_aside_messages", "Messages kept raw because they could not be analysed.")
JOB_FAILURES = Counter("danraku_job_failures", "Failed rounds of a job. The round is tried again.", ["job"])
WORKERS_LOST = Counter("danraku_workers_lost", "Worker processes that died or stalled.", ["job"])
