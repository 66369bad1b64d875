from nlusift.sparsity.settings import SparsitySettings


class LongWords(SparsitySettings):
    letters: int

    def apply(self, task):
        from nlusift.sparsity.task import Sparsified

        words = [word for word in task.counts if len(word) >= self.letters]
        return Sparsified(task.network.with_vocabulary(words), useful=words)
