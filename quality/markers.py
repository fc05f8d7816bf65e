"""Words that play one part in all three languages, so that each language's examples teach the rest.

The genre model is trained on these lists: after changing one, train it again.
"""

FUNCTION_WORDS = {
    "i": "i me my myself я меня мне мной мой моя мое мои моей моего мою моих 我",
    "we": "we us our мы нас нам нами наш наша наше наши наших нашей нашего нашу нашем нашим 们",
    "you": "you your вы вас вам вами ваш ваша ваше ваши ваших вашей вашего вашу вашем 您",
    "thou": "you ты тебя тебе тобой твой твоя 你",
    "he": "he she him her his он она его ее ему ей него нее 他 她",
    "they": "they them their они их им них",
    "not": "not no never t не нет ни никогда 不 没",
    "but": "but however although though yet но однако хотя зато 但 却",
    "and": "and и 和 与 及",
    "or": "or или либо 或",
    "if": "if when если когда 若",
    "that": "that which что который которая которые которых которого 所",
    "because": "because therefore thus why потому поэтому ведь почему 因",
    "was": "was were had был была было были 了",
    "would": "would could might бы 会",
    "must": "shall must should должен должна должны обязан вправе следует 应 须",
    "can": "can may можно может можете могут 可",
    "this": "this it это этот этого 这",
    "just": "just even so very too же вот даже уже просто очень так ну 就 很 吧 啊 呢",
    "number": "0",
    "money": "$ £ € ₽ ¥ ￥ руб рублей 元",
    "symbol": "| > < = * # _ + [ ] { } @ & • ·",
    **{mark: mark for mark in '.,!?:;"(-/%'},
}
"""Matched as written."""

CONTENT_WORDS = {
    "buying": """
        buy price order discount sale shipping delivery cart stock cheap warranty shop store offer
        купить цена заказ заказать скидка акция доставка корзина наличие недорого гарантия магазин
        распродажа оплата покупка ассортимент
        购买 价格 订购 折扣 优惠 包邮 购物 库存 促销 售后 批发 报价""",
    "selling": """
        customer client service quality professional product unique ideal perfect range reliable
        клиент услуга качество качественный профессиональный продукция уникальный идеальный надежный
        предлагать удобный выгодный бесплатный
        客户 服务 优质 专业 产品 厂家 品质 欢迎 免费 品牌""",
    "contacting": """
        contact call phone email subscribe click звонить телефон заявка менеджер подписаться
        консультация обращаться 联系 电话 咨询 热线 点击""",
    "posting": """
        reply thread forum post thanks lol hi anyone guys quote ответить форум спасибо привет
        подсказать цитата форумчанин блин ок 回复 楼主 论坛 帖子 谢谢 哈哈 楼上 沙发""",
    "citing": """
        al pp vol journal doi isbn bibliography references abstract thesis dissertation university
        литература библиографический вестник удк аннотация диссертация кафедра университет изд
        реферат 文献 参考 摘要 关键词 学报 论文 大学 出版社""",
    "researching": """
        analysis method hypothesis experiment theory result study data table анализ метод гипотеза
        эксперимент теория результат исследование данные таблица рис
        分析 方法 实验 理论 结果 研究 本文""",
    "reporting": """
        said told reported according spokesman announced monday tuesday wednesday thursday friday
        сообщить сообщать заявить отметить рассказать передавать прессслужба напомнить агентство
        понедельник вторник четверг пятница 记者 报道 表示 据悉 昨日 近日""",
    "ruling": """
        pursuant hereby clause paragraph article agreement provision accordance liable
        статья пункт настоящий соответствие договор постановление законодательство утвердить
        规定 条款 协议 依法 按照 条例""",
    "instructing": """
        step install select press add use tip шаг установить выбрать нажать добавить использовать
        совет нужно необходимо 步骤 安装 选择 加入 使用 注意""",
    "reviewing": """
        review album movie film plot pros cons rating отзыв обзор альбом фильм сюжет впечатление
        понравиться плюс минус 评测 专辑 电影 剧情 优点 缺点""",
    "defining": """
        known called born century species refers located называть называться родиться век известный
        расположить термин 称为 世纪 位于 出生 属于""",
}
"""Matched by lemma."""

LEADING_WORDS = "the an my your their our its на по из для от при под без над об во со в к"
"""A noun phrase must follow one of these."""

NEVER_LED = """
    the a an of and or but to is was are were be been has have had will would that this which who
    for with in on by at from as it its he she they we you his their not
    на по из для от при под в к у за до и а но или что как же бы не он она они мы я был была было
"""
"""No noun phrase starts with one of these."""
