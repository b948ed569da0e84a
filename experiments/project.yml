title: "spacy-biaffine: the papers' experiments"
description: "Run one like this: spacy project run scorers experiments. See docs/experiments.md."

vars:
  # The checkout. Data and output go under it.
  root: ".."
  name: "vtb"
  gpu: -1
  overrides: ""
  train: "${vars.root}/assets/vtb/vi_vtb-ud-train.conllu"
  dev: "${vars.root}/assets/vtb/vi_vtb-ud-dev.conllu"
  test: "${vars.root}/assets/vtb/vi_vtb-ud-test.conllu"
  # For the ablations: raw text for the vectors and ELMo, and the encoder. If empty, XLM-R base.
  text: "${vars.root}/assets/raw/corpus.viwiki.tar.gz"
  encoder: ""
  # Folders with your copy of the VLSP 2020 data, and the paper's pretrained features.
  vlsp_first: "${vars.root}/assets/vlsp/first"
  vlsp_second: "${vars.root}/assets/vlsp/second"
  vlsp_test: "${vars.root}/assets/vlsp/test"
  vlsp_vectors: "${vars.root}/assets/vlsp/baomoi.window2.vn.model.bin.gz"
  vlsp_elmo: "${vars.root}/assets/vlsp/elmo"
  vlsp_encoder: "vinai/phobert-base"
  # For the AOI paper's parsers. Graphs are .sdp or CoNLL-U, and these defaults are downloaded.
  graphs_train: "${vars.root}/assets/graphs/en_ewt-ud-train.conllu"
  graphs_dev: "${vars.root}/assets/graphs/en_ewt-ud-dev.conllu"
  graphs_test: "${vars.root}/assets/graphs/en_ewt-ud-test.conllu"
  # Your own Penn brackets, such as PTB or CTB: files or folders.
  brackets_train: "${vars.root}/assets/brackets/train.ptb"
  brackets_dev: "${vars.root}/assets/brackets/dev.ptb"
  brackets_test: "${vars.root}/assets/brackets/test.ptb"
  lang: "xx"
  aoi_steps: 30000
  # AOI or BiAF.
  aoi_scorer: "AOI"
  # Shorthands for the steps below.
  corpus: "${vars.root}/corpus/${vars.name}"
  runs: "${vars.root}/training/${vars.name}"
  metrics: "${vars.root}/metrics"
  vlsp: "${vars.root}/corpus/vlsp"
  fetch: "python -m spacy_biaffine fetch --folder ${vars.root}/assets"
  aoi: "--run-only --config ${vars.root}/configs/aoi.cfg --scorer ${vars.aoi_scorer} --steps ${vars.aoi_steps} --gpu-id ${vars.gpu} --nlp.lang ${vars.lang}"

directories: ["../metrics"]

workflows:
  ablations: [vectors, elmo, ablation-table]
  vlsp: [vlsp-convert, vlsp-train, vlsp-evaluate]
  trees: [trees-train, trees-evaluate]
  graphs: [graphs-train, graphs-evaluate]
  brackets: [brackets-train, brackets-evaluate]
  scorers: [scorer-table]

commands:
  - name: vectors
    help: "Segment the raw text, and train static vectors on it"
    script:
      - ${vars.fetch} "${vars.text}"
      - python -m spacy_biaffine segment "${vars.text}" --plain -o ${vars.corpus}/text.txt
      - python -m spacy_biaffine train-vectors ${vars.corpus}/text.txt ${vars.corpus}/vectors.bin
      - python -m spacy_biaffine convert-vectors ${vars.corpus}/vectors.bin ${vars.corpus}/vectors --max-words 50000
    outputs: ["${vars.corpus}/text.txt", "${vars.corpus}/vectors"]

  - name: elmo
    help: "Pre-train a small ELMo"
    script:
      - python -m spacy_biaffine train-elmo ${vars.corpus}/text.txt ${vars.corpus}/elmo --words 1000000
    deps: ["${vars.corpus}/text.txt"]
    outputs: ["${vars.corpus}/elmo"]

  - name: ablation-table
    help: "Train and score the joint model and its ablations"
    script:
      - ${vars.fetch} "${vars.train}" "${vars.dev}" "${vars.test}"
      - >-
        python ${vars.root}/experiments/ablations.py --output ${vars.runs}/ablations --encoder "${vars.encoder}"
        --train "${vars.train}" --dev "${vars.dev}" --test "${vars.test}"
        --vectors ${vars.corpus}/vectors --elmo ${vars.corpus}/elmo

  - name: vlsp-convert
    help: "Split the first VLSP release 7:1:2, and add the second to train"
    script:
      - python -m spacy_biaffine convert "${vars.vlsp_first}" --split 7:1:2 -o ${vars.vlsp}/first-train.conllu ${vars.vlsp}/dev.conllu ${vars.vlsp}/test.conllu
      - python -m spacy_biaffine convert ${vars.vlsp}/first-train.conllu "${vars.vlsp_second}" -o ${vars.vlsp}/train.conllu
      - python -m spacy_biaffine convert-vectors "${vars.vlsp_vectors}" ${vars.vlsp}/vectors --treebank ${vars.vlsp}/train.conllu

  - name: vlsp-train
    help: "Train the joint model with the paper's settings"
    script:
      - >-
        python -m spacy_biaffine train ${vars.vlsp}/train.conllu --dev ${vars.vlsp}/dev.conllu -o ${vars.root}/training/vlsp --run-only
        --config ${vars.root}/configs/joint.cfg --encoder "${vars.vlsp_encoder}" --gpu-id ${vars.gpu}
        --paths.vectors ${vars.vlsp}/vectors --paths.elmo "${vars.vlsp_elmo}" ${vars.overrides}
    deps: ["${vars.root}/configs/joint.cfg", "${vars.vlsp}/train.conllu", "${vars.vlsp}/dev.conllu", "${vars.vlsp}/vectors"]
    outputs: ["${vars.root}/training/vlsp/model-best"]

  - name: vlsp-evaluate
    help: "The paper's Table 3, then its Tables 4 to 6 on the shared task's test files"
    script:
      - python -m spacy_biaffine evaluate ${vars.vlsp}/test.conllu --keep-tags --model ${vars.root}/training/vlsp/model-best --gpu-id ${vars.gpu}
      - python -m spacy_biaffine evaluate "${vars.vlsp_test}" --both --keep-tags --model ${vars.root}/training/vlsp/model-best --gpu-id ${vars.gpu} -o ${vars.metrics}/vlsp.json

  - name: trees-train
    help: "Train the AOI paper's parser for trees"
    script:
      - ${vars.fetch} "${vars.train}" "${vars.dev}" "${vars.test}"
      - python -m spacy_biaffine train "${vars.train}" --dev "${vars.dev}" -o ${vars.runs}/trees ${vars.aoi} --options.parser biaffine_parser ${vars.overrides}

  - name: trees-evaluate
    help: "Score the test trees, with gold tags"
    script:
      - python -m spacy_biaffine evaluate "${vars.test}" --task trees --keep-tags --model ${vars.runs}/trees/model-best --gpu-id ${vars.gpu} -o ${vars.metrics}/${vars.name}-trees.json

  - name: graphs-train
    help: "Train the AOI paper's parser for graphs"
    script:
      - ${vars.fetch} "${vars.graphs_train}" "${vars.graphs_dev}" "${vars.graphs_test}"
      - python -m spacy_biaffine train "${vars.graphs_train}" --dev "${vars.graphs_dev}" -o ${vars.runs}/graphs ${vars.aoi} --options.parser biaffine_graph_parser ${vars.overrides}

  - name: graphs-evaluate
    help: "Score the test graphs, with gold tags"
    script:
      - python -m spacy_biaffine evaluate "${vars.graphs_test}" --task graphs --keep-tags --model ${vars.runs}/graphs/model-best --gpu-id ${vars.gpu} -o ${vars.metrics}/${vars.name}-graphs.json

  - name: brackets-train
    help: "Train the AOI paper's parser for brackets"
    script:
      - ${vars.fetch} "${vars.brackets_train}" "${vars.brackets_dev}" "${vars.brackets_test}"
      - python -m spacy_biaffine train "${vars.brackets_train}" --dev "${vars.brackets_dev}" -o ${vars.runs}/brackets ${vars.aoi} --options.parser biaffine_constituency_parser ${vars.overrides}

  - name: brackets-evaluate
    help: "Score the test brackets, with gold tags"
    script:
      - python -m spacy_biaffine evaluate "${vars.brackets_test}" --task brackets --keep-tags --model ${vars.runs}/brackets/model-best --gpu-id ${vars.gpu} -o ${vars.metrics}/${vars.name}-brackets.json

  - name: scorer-table
    help: "Compare BiAF, AOI and their variants on all three tasks"
    script:
      - ${vars.fetch} "${vars.train}" "${vars.dev}" "${vars.test}" "${vars.graphs_train}" "${vars.graphs_dev}" "${vars.graphs_test}" "${vars.brackets_train}" "${vars.brackets_test}"
      - >-
        python ${vars.root}/experiments/scorers.py --output ${vars.runs}/scorers --trees "${vars.train}" "${vars.dev}" "${vars.test}"
        --graphs "${vars.graphs_train}" "${vars.graphs_dev}" "${vars.graphs_test}" --brackets "${vars.brackets_train}" "${vars.brackets_test}"
