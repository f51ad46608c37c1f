max: 4
base: 250ms
factor: 1.5
cap: 1m 30s
jitter: decorrelated
timeout: 10m
attempt_timeout: 1.5s
min_attempt: 20ms
max_retry_after: 1h
hedge: 50ms
reset_after: 1s
retry_for: 5m
