# The trainings whose journals lie beside this file. Each function was run as a notebook's only
# cell, with Keras 3 on PyTorch, tf-keras, Lightning 2.6, Transformers 5.27 and tqdm 4.70.
import numpy as np

X = np.random.default_rng(0).normal(size=(96, 4)).astype("float32")
Y = (X.sum(axis=1) > 0).astype("int64")


def keras_fit(keras, verbose):
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(2, activation="softmax")])
    model.compile("sgd", "sparse_categorical_crossentropy", metrics=["accuracy"])
    history = model.fit(X, Y, 16, epochs=3, validation_split=0.25, verbose=verbose).history
    model.evaluate(X, Y, verbose=verbose)
    return history


def lightning_fit():
    import pytorch_lightning as pl
    import torch

    history = {"val_loss": []}

    class Model(pl.LightningModule):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(4, 2)

        def loss(self, batch):
            return torch.nn.functional.cross_entropy(self.layer(batch[0]), batch[1])

        def training_step(self, batch):
            self.log("train_loss", loss := self.loss(batch), prog_bar=True)
            return loss

        def validation_step(self, batch):
            self.log("val_loss", self.loss(batch), prog_bar=True)

        def on_train_epoch_end(self):
            history["val_loss"].append(self.trainer.callback_metrics["val_loss"].item())

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.3)

    data = torch.utils.data.DataLoader(list(zip(X, Y)), batch_size=32)
    callbacks = [pl.callbacks.TQDMProgressBar()]
    trainer = pl.Trainer(max_epochs=3, callbacks=callbacks, enable_checkpointing=False)
    trainer.fit(Model(), data, data)
    return history


def trainer_fit(shown_as):
    import torch
    import transformers
    from transformers.utils.notebook import NotebookProgressCallback

    class Model(torch.nn.Linear):
        def forward(self, x, labels):
            logits = super().forward(x)
            return {"loss": torch.nn.functional.cross_entropy(logits, labels), "logits": logits}

    data = [{"x": x, "labels": y} for x, y in zip(X, Y)]
    arguments = transformers.TrainingArguments(
        "out",
        learning_rate=0.1,
        per_device_train_batch_size=32,
        logging_steps=3,
        eval_strategy="steps",
        report_to=[],
        disable_tqdm=False,
    )
    trainer = transformers.Trainer(Model(4, 2), arguments, train_dataset=data, eval_dataset=data)
    for callback in (NotebookProgressCallback, transformers.ProgressCallback):
        trainer.remove_callback(callback)
    table = shown_as == "table"
    trainer.add_callback(NotebookProgressCallback if table else transformers.ProgressCallback)
    trainer.train()
    logged = trainer.state.log_history
    return {key: [one[key] for one in logged if key in one] for key in ("loss", "eval_loss")}


def tqdm_loop():
    import torch
    from tqdm import tqdm

    history = {"loss": [], "val_loss": []}
    for epoch in range(1, 4):
        for batch in (bar := tqdm(range(1, 4), desc=f"Epoch {epoch}/3", mininterval=0)):
            bar.set_postfix(loss=(loss := 1 / (epoch + batch / 4)))
        history["loss"].append(loss)
        history["val_loss"].append(1.5 / epoch)
        print({"val_loss": torch.tensor(1.5 / epoch, requires_grad=True) * 1, "lr": np.float32(1)})
    return history
