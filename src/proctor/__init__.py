"""Evidence-gate verifier and run governor for research done with AI agents."""
