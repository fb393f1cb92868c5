name: Two questions
description: One data set, asked to explain and to predict.
create_dir: false
