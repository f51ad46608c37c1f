//! The integrations, against real servers on loopback. The tests that need PostgreSQL, MariaDB or
//! Redis are ignored; `.ci/databases` starts those servers and runs them.

mod chains;
mod deadline_layer;
mod erased_errors;
mod grpc;
mod handlers;
mod http_network;
mod http_requests;
mod http_statuses;
mod payments;
mod redis_server;
mod sql_servers;
mod sqlite;
mod support;
