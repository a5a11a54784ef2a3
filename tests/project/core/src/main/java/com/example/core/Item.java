package com.example.core;

import org.acme.money.Money;

public interface Item {
    Money price();
}
