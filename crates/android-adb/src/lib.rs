//! Drives an Android phone over the adb server's socket.
