"""What a model may hold and still load without `--trust`. All of it only computes.

skops's own defaults are wider: they take in every scikit-learn estimator. A name under a public
module also stands for that name in the module's private files, since libraries move those.
The learners add their own classes, and those of packages such as LightGBM, in `saved_classes`.
"""

from study.learners.registry import SAVED_CLASSES
from study.models.archive import Node
from study.models.stored_names import PATHS, stored_name

# Rebuilt from their attributes. One that hands them to compiled code needs a check in `checks/`.
_OBJECTS = {
    "sklearn.calibration": """CalibratedClassifierCV _CalibratedClassifier _SigmoidCalibration
        _TemperatureScaling""",
    "sklearn.cluster": "FeatureAgglomeration KMeans MiniBatchKMeans",
    "sklearn.compose": "ColumnTransformer TransformedTargetRegressor make_column_selector",
    "sklearn.covariance": "EmpiricalCovariance LedoitWolf OAS ShrunkCovariance",
    "sklearn.cross_decomposition": "CCA PLSCanonical PLSRegression PLSSVD",
    "sklearn.decomposition": "FactorAnalysis FastICA IncrementalPCA KernelPCA NMF PCA TruncatedSVD",
    "sklearn.discriminant_analysis": "LinearDiscriminantAnalysis QuadraticDiscriminantAnalysis",
    "sklearn.dummy": "DummyClassifier DummyRegressor",
    "sklearn.ensemble": """AdaBoostClassifier AdaBoostRegressor BaggingClassifier BaggingRegressor
        ExtraTreesClassifier ExtraTreesRegressor GradientBoostingClassifier
        GradientBoostingRegressor HistGradientBoostingClassifier HistGradientBoostingRegressor
        IsolationForest RandomForestClassifier RandomForestRegressor RandomTreesEmbedding
        StackingClassifier StackingRegressor VotingClassifier VotingRegressor""",
    "sklearn.ensemble._hist_gradient_boosting.binning": "_BinMapper",
    "sklearn.ensemble._hist_gradient_boosting.predictor": "TreePredictor",
    "sklearn.feature_extraction": "DictVectorizer FeatureHasher",
    "sklearn.feature_extraction.text": """CountVectorizer HashingVectorizer TfidfTransformer
        TfidfVectorizer""",
    "sklearn.feature_selection": """GenericUnivariateSelect RFE RFECV SelectFdr SelectFpr
        SelectFromModel SelectFwe SelectKBest SelectPercentile SequentialFeatureSelector
        VarianceThreshold""",
    "sklearn.frozen": "FrozenEstimator",
    "sklearn.gaussian_process": "GaussianProcessClassifier GaussianProcessRegressor",
    "sklearn.gaussian_process._gpc": "_BinaryGaussianProcessClassifierLaplace",
    "sklearn.gaussian_process.kernels": """CompoundKernel ConstantKernel DotProduct Exponentiation
        ExpSineSquared Matern Product RationalQuadratic RBF Sum WhiteKernel""",
    "sklearn.impute": "KNNImputer MissingIndicator SimpleImputer",
    "sklearn.impute._iterative": "IterativeImputer",
    "sklearn.isotonic": "IsotonicRegression",
    "sklearn.kernel_approximation": """AdditiveChi2Sampler Nystroem PolynomialCountSketch RBFSampler
        SkewedChi2Sampler""",
    "sklearn.kernel_ridge": "KernelRidge",
    "sklearn.linear_model": """ARDRegression BayesianRidge ElasticNet ElasticNetCV GammaRegressor
        HuberRegressor Lars LarsCV Lasso LassoCV LassoLars LassoLarsCV LassoLarsIC LinearRegression
        LogisticRegression LogisticRegressionCV OrthogonalMatchingPursuit
        OrthogonalMatchingPursuitCV PassiveAggressiveClassifier PassiveAggressiveRegressor
        Perceptron PoissonRegressor QuantileRegressor RANSACRegressor Ridge RidgeClassifier
        RidgeClassifierCV RidgeCV SGDClassifier SGDRegressor TheilSenRegressor TweedieRegressor""",
    "sklearn.metrics._dist_metrics": """ChebyshevDistance64 EuclideanDistance64 ManhattanDistance64
        MinkowskiDistance64""",
    "sklearn.metrics._scorer": "_CurveScorer _PassthroughScorer _Scorer",
    "sklearn.model_selection": """FixedThresholdClassifier GridSearchCV GroupKFold
        KFold LeaveOneOut RandomizedSearchCV RepeatedKFold
        RepeatedStratifiedKFold ShuffleSplit StratifiedGroupKFold StratifiedKFold
        StratifiedShuffleSplit TimeSeriesSplit TunedThresholdClassifierCV""",
    "sklearn.multiclass": """OneVsOneClassifier OneVsRestClassifier OutputCodeClassifier
        _ConstantPredictor""",
    "sklearn.naive_bayes": "BernoulliNB CategoricalNB ComplementNB GaussianNB MultinomialNB",
    "sklearn.neighbors": """BallTree KDTree KNeighborsClassifier KNeighborsRegressor NearestCentroid
        NearestNeighbors NeighborhoodComponentsAnalysis RadiusNeighborsClassifier
        RadiusNeighborsRegressor""",
    "sklearn.neural_network": "BernoulliRBM MLPClassifier MLPRegressor",
    "sklearn.neural_network._stochastic_optimizers": "AdamOptimizer SGDOptimizer",
    "sklearn.pipeline": "FeatureUnion Pipeline",
    "sklearn.preprocessing": """Binarizer FunctionTransformer KBinsDiscretizer KernelCenterer
        LabelBinarizer LabelEncoder MaxAbsScaler MinMaxScaler Normalizer OneHotEncoder
        OrdinalEncoder PolynomialFeatures PowerTransformer QuantileTransformer RobustScaler
        SplineTransformer StandardScaler TargetEncoder""",
    "sklearn.random_projection": "GaussianRandomProjection SparseRandomProjection",
    "sklearn.svm": "LinearSVC LinearSVR NuSVC NuSVR SVC SVR",
    "sklearn.tree": """DecisionTreeClassifier DecisionTreeRegressor ExtraTreeClassifier
        ExtraTreeRegressor""",
    "sklearn.utils._metadata_requests": "MetadataRequest MethodMetadataRequest",
    "sklearn._loss.link": "HalfLogitLink IdentityLink Interval LogitLink LogLink MultinomialLogit",
    "sklearn._loss.loss": """AbsoluteError ExponentialLoss HalfBinomialLoss HalfGammaLoss
        HalfMultinomialLoss HalfPoissonLoss HalfSquaredError HalfTweedieLoss HalfTweedieLossIdentity
        HuberLoss PinballLoss""",
    "imblearn.over_sampling": "ADASYN BorderlineSMOTE RandomOverSampler SMOTE SMOTEN SMOTENC",
    "imblearn.pipeline": "Pipeline",
    "imblearn.under_sampling": "RandomUnderSampler",
    "scipy.interpolate": "BSpline",  # `library_layouts` rebuilds it, without its private parts
}
_LOSSES = {
    "sklearn._loss._loss": """CyAbsoluteError CyExponentialLoss CyHalfBinomialLoss CyHalfGammaLoss
        CyHalfMultinomialLoss CyHalfPoissonLoss CyHalfSquaredError CyHalfTweedieLoss
        CyHalfTweedieLossIdentity CyHuberLoss CyPinballLoss""",
    "sklearn.linear_model._sgd_fast": """EpsilonInsensitive Hinge ModifiedHuber
        SquaredEpsilonInsensitive SquaredHinge""",
}
_SCALARS = """bool bool_ bytes_ datetime64 float16 float32 float64 int8 int16 int32 int64 intc
    longlong str_ timedelta64 uint8 uint16 uint32 uint64 uintc ulonglong"""
# A model can call these with any arguments. So no estimator's class belongs here: Booster's
# constructor, for one, opens a file.
_CALLABLES = {
    "builtins": "bool float int object str",
    "collections": "OrderedDict",
    "numpy": f"""{_SCALARS} absolute add arcsinh arctan asarray cbrt ceil clip cos divide exp exp2
        expm1 floor isfinite isnan log log10 log1p log2 max maximum mean median min minimum multiply
        nan_to_num negative number power ravel reciprocal rint round sign sin sqrt square squeeze
        subtract sum tanh""",
    "scipy.special": "boxcox boxcox1p expit inv_boxcox inv_boxcox1p logit",
    "sklearn.feature_selection": """chi2 f_classif f_regression mutual_info_classif
        mutual_info_regression r_regression""",
    "sklearn.metrics": """accuracy_score average_precision_score balanced_accuracy_score
        brier_score_loss f1_score log_loss matthews_corrcoef mean_absolute_error mean_squared_error
        precision_score r2_score recall_score roc_auc_score root_mean_squared_error""",
    "sklearn.model_selection": "KFold StratifiedKFold",  # the repeated splitters hold these
    "sklearn.utils.validation": "check_array",
}
_SPARSE = {"scipy.sparse": "csc_array csc_matrix csr_array csr_matrix"}

# By skops's way of building the thing, since some ways call the class with the file's arguments.
_BY_LOADER = {
    "ObjectNode": _OBJECTS,
    "LossNode": _LOSSES,
    "FunctionNode": _CALLABLES,
    "TypeNode": _CALLABLES,
    "SparseMatrixNode": _SPARSE,
    "BytesNode": {"builtins": "bytes"},
    "DefaultDictNode": {"collections": "defaultdict"},
    "DictNode": {"builtins": "dict", "collections": "OrderedDict", "sklearn.utils": "Bunch"},
    "DTypeNode": {"numpy": "dtype"},
    "JsonNode": {"builtins": "str"},
    "ListNode": {"builtins": "list"},
    "MaskedArrayNode": {"numpy.ma": "MaskedArray", "numpy.ma.core": "MaskedArray"},
    "NdArrayNode": {"numpy": f"ndarray {_SCALARS}"},
    "PartialNode": {"functools": "partial"},
    "RandomGeneratorNode": {"numpy.random": "Generator"},
    "RandomStateNode": {"numpy.random.mtrand": "RandomState"},
    "SetNode": {"builtins": "set"},
    "SliceNode": {"builtins": "slice"},
    "TreeNode": {"sklearn.tree._tree": "Tree"},
    "TupleNode": {"builtins": "tuple", "sklearn.impute._iterative": "_ImputerTriplet"},
}
LISTED = {
    (loader, module, name)
    for loader, modules in _BY_LOADER.items()
    for module, names in modules.items()
    for name in names.split()
} | {(saved.loader, *saved.path.rsplit(".", 1)) for saved in SAVED_CLASSES if not saved.stored_name}
_OUR_LOADERS = {saved.stored_name: saved.loader for saved in SAVED_CLASSES if saved.stored_name}
_OTHER_SPELLINGS = {"_loss": "sklearn._loss._loss"}  # in some builds of scikit-learn


def trusted_path(node: Node) -> str | None:
    """Give the path from which to import a node's class, or None if it is not on the list.

    The path comes from our tables, and is never the file's own word.
    """
    loader, module, name = node["__loader__"], node["__module__"], node["__class__"]
    if stored_name(node):
        return PATHS.get(name) if loader == _OUR_LOADERS.get(name, "ObjectNode") else None
    for listed in (_OTHER_SPELLINGS.get(module, module), module.partition("._")[0]):
        if (loader, listed, name) in LISTED:
            return f"{listed}.{name}"
    return None
