"""How the Dask workers of one machine share its processors and GPUs."""


def take_share_of_machine(device: str, slot: int) -> None:
    """Give a Dask worker's job all its threads, and a GPU of its own where there are several."""
    import torch
    from distributed import get_worker

    torch.set_num_threads(get_worker().state.nthreads)
    if device in ("auto", "cuda") and torch.cuda.is_available():
        torch.cuda.set_device(slot % torch.cuda.device_count())
