//! Buffer layout and buffer views.

mod generated;
mod types;
mod views;
