//! Classes and headers for other libraries, one module for each.

mod io;
