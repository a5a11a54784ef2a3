//! Seaway's typeflow, sea-of-nodes graph, parser, optimiser and scheduler.
