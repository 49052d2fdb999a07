mod commands;
mod files;
