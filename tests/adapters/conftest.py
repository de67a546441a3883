import pytest
import torch


@pytest.fixture(params=["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def place(request: pytest.FixtureRequest) -> torch.device:
    """Where the tensors are. CONECL_DEVICE picks the OpenCL device."""
    torch.manual_seed(1)
    return torch.empty(0, device=request.param).device
