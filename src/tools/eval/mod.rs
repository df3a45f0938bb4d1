//! Sending a pack cold to models, and scoring what they answer.
//!
//! Asking and scoring are apart. `ask` leaves a recording for each sample, and `score` reads nothing else, so a run can
//! be resumed and rescored.

pub mod ask;
pub mod model;
pub mod results;
pub mod score;
mod statistics;
mod wait;
