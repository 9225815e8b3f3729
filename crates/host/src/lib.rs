//! Opens phones, stores and workflow files, and runs workflows and batches.
