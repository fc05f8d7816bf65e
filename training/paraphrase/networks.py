"""Fits the small networks that `search.alignment.scorer.odds_of` runs."""

import torch


def fit(table, shift, decay, members=4, width=12):
    """The mean of several networks, which is steadier than one. `shift` is added to its odds."""
    features, labels, weights = (torch.tensor(each, dtype=torch.float32) for each in table)
    mean, scale = features.mean(0), features.std(0) + 1e-3
    features = (features - mean) / scale
    torch.manual_seed(0)
    hidden = torch.nn.Linear(features.shape[1], members * width)
    output = torch.nn.Parameter(torch.randn(members, width) / width**0.5)
    bias = torch.nn.Parameter(torch.zeros(members))
    optimiser, steps = torch.optim.Adam([*hidden.parameters(), output, bias]), 1500
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=steps)
    for batch in torch.multinomial(weights, steps * 512, replacement=True).split(512):
        odds = (hidden(features[batch]).relu().view(-1, members, width) * output).sum(2) + bias
        losses = torch.nn.functional.softplus(odds * (1 - 2 * labels[batch, None]))
        size = hidden.weight.square().sum() + output.square().sum()
        optimiser.zero_grad()
        (losses.sum(1).mean() + decay * size).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        first = hidden.weight.T / scale[:, None]
        last = torch.full((members * width,), float(bias.mean() + shift) / members / width)
        return torch.vstack(
            (first, hidden.bias - mean @ first, output.ravel() / members, last)
        ).numpy()
