"""The latent-Gaussian model of batch and plate artefacts."""
