//! Each rule of the verdict, on made-up checks.
