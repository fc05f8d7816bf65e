"""Words that say nothing about where a text came from. Changing one changes the recipe."""

RUSSIAN = """
без безо благодаря близ вдоль вместо вне внутри во возле вокруг вопреки вследствие для до за из
изза изо изпод ко кроме между мимо на над надо об обо около от ото перед передо по под подо после
посредством при про против ради сквозь согласно со среди через
будто ведь да даже едва если же зато ибо или иначе итак как когда либо ли лишь нежели ни но однако
пока поскольку потому поэтому причем притом словно так также тоже то хотя хоть чем что чтоб чтобы
бы вон вот еще именно не нет ну почти просто пусть разве только уж уже
он она оно они мы вы ты себя кто никто ничто некто нечто ктото чтото какойто както гдето когдато
какойлибо чтолибо весь все всякий каждый сам самый свой мой твой наш ваш его ее их чей этот это тот
такой таков какой который некоторый сей где куда откуда там тут здесь тогда затем потом почему
зачем очень более менее быть являться мочь можно др пр гг вв
"""

ENGLISH = """
about above after again against all also although am among an and any are aren as at be because been
before being below between both but by can cannot could couldn did didn do does doesn doing don down
during each either etc few for from further had hadn has hasn have haven having he her here hers
herself him himself his how however if in into is isn it its itself just ll may me might more most
must my myself neither no nor not now of off on once only onto or other our ours ourselves out over
own re same shall she should shouldn since so some such than that the their theirs them themselves
then there therefore these they this those though through thus to too under until up upon us ve very
was wasn we were weren what when where whether which while who whom whose why will with within
without would wouldn yet you your yours yourself yourselves
"""

CHINESE = """
的 地 得 了 着 过 是 在 和 与 及 或 而 且 并 也 都 就 还 又 才 却 则 但 把 被 对 从 向 于 以 为
由 给 让 之 其 所 等 这 那 此 该 各 每 我 你 他 她 它 们 个 吗 呢 吧 啊 不 很 更 最 有 将 已 中
上 下 一 我们 你们 他们 她们 它们 这个 那个 这些 那些 这种 这样 那样 一个 一种 一些 以及 或者
而且 并且 但是 然而 因为 所以 因此 如果 虽然 由于 对于 关于 可以 就是 什么 自己 其中 已经 还是
不是 没有
"""

ABBREVIATIONS = """
гг вв др пр см ср им ул стр рис табл гл ст пп тыс млн млрд руб коп проф акад доц ред изд вып напр
англ лат греч нем фр ок обл св соч
al cf dr eq fig figs inc jr ltd mr mrs ms pp prof sec st vol vs
"""
"""A period after one of these does not end a sentence."""
